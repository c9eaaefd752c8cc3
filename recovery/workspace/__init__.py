"""What a project's files and commits already say."""
