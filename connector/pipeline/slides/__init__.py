"""What the reader shows of a deck: its pages in any format, and its download."""
