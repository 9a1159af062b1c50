@"%~dp0..\python\python.exe" -m birdcore.cli %*
