@echo off
rem Starts p2pwild with the Python in this folder, and passes on any arguments.
setlocal DisableDelayedExpansion
set "P2PWILD_APP=%~dp0"
set "P2PWILD_APP=%P2PWILD_APP:~0,-1%"
rem Python heeds these two even with -I.
set "PYTHONEXECUTABLE="
set "__PYVENV_LAUNCHER__="
if not exist "%P2PWILD_APP%\python\@PYTHON@" goto packed

"%P2PWILD_APP%\python\@PYTHON@" -I -m p2pwild %*
set "status=%errorlevel%"
if "%status%"=="0" exit /b 0
goto failed

:packed
echo p2pwild: the folder python must lie beside this file. 1>&2
echo Right-click the zip, choose Extract All, and start p2pwild in the new folder. 1>&2
set "status=1"

:failed
rem A double-click passes no arguments, and its window closes when this file ends.
if not "%~1"=="" exit /b %status%
echo p2pwild stopped with an error. This app is for @SYSTEM@. 1>&2
rem Unlike pause, timeout waits for a key only at a console, and so never holds up a script.
"%SystemRoot%\System32\timeout.exe" /t -1 2>nul
exit /b %status%
