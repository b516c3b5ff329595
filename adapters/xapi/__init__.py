"""xAPI: statements in, through `reader`, and statements out, through `outgoing`."""
