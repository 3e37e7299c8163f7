"""What any program needs: errors, settings, files, threads and progress."""
