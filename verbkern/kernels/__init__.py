"""The public kernel objects. The compiled code under them is in `engine`."""
