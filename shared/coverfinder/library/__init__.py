"""The public Python API, which the commands, the web app and the workers also use."""
