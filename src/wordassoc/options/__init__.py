"""Every option, declared once. The command line, config files and the Python API all read these."""
