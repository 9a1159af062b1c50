@echo off
rem The Windows twin of ./run: opens the app, or takes "birdcore ARGS", "test" or "setup".
setlocal
set "root=%~dp0"
set "venv=%~dp0.venv"
set "stamp=app"
set "extras="
if /i "%~1"=="test" set "stamp=dev"
if /i "%~1"=="setup" set "stamp=dev"
if "%stamp%"=="dev" set "extras=[dev]"

if not exist "%venv%\Scripts\python.exe" goto install
fc /b "%root%pyproject.toml" "%venv%\%stamp%.pyproject" >nul 2>&1 || goto install
fc /b "%root%constraints.txt" "%venv%\%stamp%.constraints" >nul 2>&1 || goto install
goto start

:install
echo Setting up BirdGUI. The first time, this downloads about 1 GB. 1>&2
set "uv=uv"
where uv >nul 2>&1 && goto packages
set "uv=%venv%\uv\Scripts\uv.exe"
if exist "%uv%" goto packages
py -3 -m venv "%venv%\uv" 2>nul || python -m venv "%venv%\uv" || goto no_python
"%venv%\uv\Scripts\python.exe" -m pip install --quiet uv 1>&2 || goto failed

:packages
set "UV_SYSTEM_CERTS=1"
pushd "%root%"
if not exist .venv\Scripts\python.exe "%uv%" venv --quiet --allow-existing --python ">=3.11,<3.14" .venv || goto failed
"%uv%" pip install --python .venv --constraint constraints.txt --editable ".%extras%" || goto failed
if "%stamp%"=="dev" "%uv%" pip install --python .venv --constraint constraints.txt --no-deps birdnetlib || goto failed
copy /y pyproject.toml ".venv\%stamp%.pyproject" >nul
copy /y constraints.txt ".venv\%stamp%.constraints" >nul
popd

:start
if /i "%~1"=="setup" exit /b 0
if /i "%~1"=="test" goto test
if /i "%~1"=="birdcore" goto birdcore
start "" "%venv%\Scripts\birdgui.exe" %*
exit /b 0

:birdcore
rem The first argument is the program's name.
set "PATH=%venv%\Scripts;%PATH%"
%*
exit /b %errorlevel%

:test
cd /d "%root%"
"%venv%\Scripts\python.exe" -m pytest -n 2 %2 %3 %4 %5 %6 %7 %8 %9
exit /b %errorlevel%

:no_python
echo Install Python 3 or uv, then run this again. 1>&2
:failed
pause
exit /b 1
