"""Lists the office formats, each with the import filter and the part of LibreOffice that reads it."""

POWERPOINT_SUFFIXES = (".pptx", ".ppsx", ".potx", ".pptm", ".ppsm", ".potm")
"""The formats whose text is read without LibreOffice."""

# Naming the import filter stops LibreOffice from reading a file as whatever its content resembles.
FILTERS = {
    **dict.fromkeys(POWERPOINT_SUFFIXES, ("Impress MS PowerPoint 2007 XML", "impress")),
    **dict.fromkeys((".ppt", ".pps", ".pot"), ("MS PowerPoint 97", "impress")),
    **dict.fromkeys((".odp", ".otp"), ("impress8", "impress")),
    ".fodp": ("OpenDocument Presentation Flat XML", "impress"),
    ".key": ("Apple Keynote", "impress"),
    **dict.fromkeys((".docx", ".docm", ".dotx"), ("MS Word 2007 XML", "writer")),
    ".doc": ("MS Word 97", "writer"),
    **dict.fromkeys((".odt", ".ott"), ("writer8", "writer")),
    ".fodt": ("OpenDocument Text Flat XML", "writer"),
    ".rtf": ("Rich Text Format", "writer"),
}
