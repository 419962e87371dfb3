"""A reader for each program's coding files, with a writer for some. All give the types in `stored`."""
