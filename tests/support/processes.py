import psutil
import pytest


def training_processes():
    """Other tests leave other children, such as multiprocessing's resource tracker."""
    found = []
    for child in psutil.Process().children():
        try:
            if "birdcore.training.process.child" in child.cmdline():
                found.append(child)
        except psutil.NoSuchProcess:
            pass
        except (OSError, psutil.AccessDenied):
            pytest.skip("Wine does not show another process's command line")
    return found
