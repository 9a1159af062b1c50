from contextlib import suppress

import psutil


def training_processes():
    """Other tests leave other children, such as multiprocessing's resource tracker."""
    found = []
    for child in psutil.Process().children():
        with suppress(psutil.NoSuchProcess):
            if "birdcore.training.process.child" in child.cmdline():
                found.append(child)
    return found
