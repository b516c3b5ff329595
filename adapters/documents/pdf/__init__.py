"""PDF: glyphs into lines, lines into paragraphs."""
