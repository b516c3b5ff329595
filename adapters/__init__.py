"""One module or subpackage per outside format or system."""
