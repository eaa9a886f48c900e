"""What every layer needs: errors, settings, safe files, progress and parallel work."""
