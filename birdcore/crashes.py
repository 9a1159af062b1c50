"""Naming the cause when a native library will not load, or takes its process down."""

import re

_MISSING_RUNTIME = re.compile(r"DLL load failed|Could not find the DLL|Could not find module")
_NO_RUNTIME = (
    "a system library could not be loaded. Install the Microsoft Visual C++ Redistributable "
    "(x64), or use BirdGUI's Windows installer, which includes it"
)
_OLD_PROCESSOR = "this computer's processor lacks instructions that it needs, such as AVX"
_NO_MEMORY = "it was stopped by the system, perhaps for lack of memory"
# By signal, or by Windows' status.
_CAUSES = {
    **dict.fromkeys((-4, 0xC000001D), _OLD_PROCESSOR),
    **dict.fromkeys((-9, 0xC0000017, 0xC000012D), _NO_MEMORY),
    0xC0000135: _NO_RUNTIME,
}
_ERROR_LINE = re.compile(r"^[\w.]*(?:Error|Exception)\b.*", re.MULTILINE)


def load_failure(error: BaseException) -> str | None:
    """What to tell the user, if this is a library that Windows could not load."""
    if isinstance(error, ImportError | OSError) and _MISSING_RUNTIME.search(str(error)):
        return f"BirdGUI cannot do that, as {_NO_RUNTIME}."
    return None


def cause_of_ending(status: int, output: str) -> str:
    """Of a child process, from its exit status and the last that it wrote."""
    if "aren't available on your machine" in output:
        return _OLD_PROCESSOR
    if "initialization routine failed" in output:
        return f"{_OLD_PROCESSOR}, or its Visual C++ runtime is out of date"
    if _MISSING_RUNTIME.search(output):
        return _NO_RUNTIME
    if status == 1 and (errors := _ERROR_LINE.findall(output) or output.strip().splitlines()[-1:]):
        return errors[0] if errors[-1].startswith("ImportError") else errors[-1]
    return _CAUSES.get(status, f"it crashed (status {status})")
