"""Converts PowerPoint, OpenDocument and Word files to PDF with LibreOffice."""
