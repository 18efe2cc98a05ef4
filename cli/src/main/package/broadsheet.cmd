@echo off
rem Runs the broadsheet command from its package. UNTRIED: it has not been run on Windows.
setlocal
set "PACKAGE=%~dp0.."
set "JAVA=java"
if defined JAVA_HOME set "JAVA=%JAVA_HOME%\bin\java"
"%JAVA%" -XX:+UseSerialGC -XX:TieredStopAtLevel=1 -Xmx256m "-Dbroadsheet.package=%PACKAGE%" -jar "%PACKAGE%\broadsheet-runnable.jar" %*
exit /b %ERRORLEVEL%
