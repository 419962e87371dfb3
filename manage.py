#!/usr/bin/env python3
from gazeweb.cli import main

if __name__ == "__main__":
    main()
