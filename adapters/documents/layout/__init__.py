"""What size, position and repetition say about the text on a page, for PDF and PowerPoint alike."""
