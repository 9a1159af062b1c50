@set "PATH=%~dp0;%PATH%"
@cd /d "%USERPROFILE%"
@echo Type "birdcore --help" for the commands.
@cmd /k
