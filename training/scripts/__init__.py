"""Training the heads that read other scripts from the bundled reader's features."""
