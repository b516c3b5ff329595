"""PowerPoint: shapes into paragraphs."""
