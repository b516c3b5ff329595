"""One module for each kind of reader: how its statements tell the material and the pages."""
