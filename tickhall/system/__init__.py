"""What the commands need from the operating system: files, signals, logs and exit codes."""
