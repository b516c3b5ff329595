"""What the reader shows of a PDF or an office file, made once and kept on disk. Start at `page_cache`."""
