"""Reading and writing users' files, as rows with texts and labels."""
