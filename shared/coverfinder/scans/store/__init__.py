"""The SQL of scans."""
