import sys

from birdgui.app import main

if __name__ == "__main__":
    sys.exit(main())
