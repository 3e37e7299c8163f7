"""What is printed on an outlined book: lettering and barcodes."""
