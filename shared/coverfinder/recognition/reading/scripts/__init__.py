"""Reading the scripts that the bundled reader lacks, with small heads on its trunk."""
