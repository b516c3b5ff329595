"""One module for each dialect, which finds the material and the pages in one reader's statements."""
