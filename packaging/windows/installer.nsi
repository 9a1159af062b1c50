; A per-user installer. packaging/build.py defines VERSION, BUNDLE, OUTPUT, TASKBAR_ID and COMPRESSOR.
Target amd64-unicode
SetCompressor ${COMPRESSOR}
!if "${COMPRESSOR}" != zlib
    SetCompressorDictSize 64
!endif
ManifestDPIAware true
RequestExecutionLevel user
Name "BirdGUI"
BrandingText "BirdGUI ${VERSION}"
OutFile "${OUTPUT}"
InstallDir "$LOCALAPPDATA\Programs\BirdGUI"

!include LogicLib.nsh
!include MUI2.nsh
!include WinVer.nsh
!include Win\COM.nsh
!include Win\Propkey.nsh

!define LISTED "Software\Microsoft\Windows\CurrentVersion\Uninstall\BirdGUI"
!define MUI_ICON "${BUNDLE}/birdgui.ico"
!define MUI_UNICON "${BUNDLE}/birdgui.ico"
!define MUI_WELCOMEPAGE_TEXT "This installs BirdGUI ${VERSION} for you alone, in place of any earlier version.$\n$\nYour projects, labels and recordings are not touched."
!define MUI_FINISHPAGE_RUN "$INSTDIR\python\pythonw.exe"
!define MUI_FINISHPAGE_RUN_PARAMETERS "-m birdgui"
!define MUI_UNCONFIRMPAGE_TEXT_TOP "This removes the program. Your projects, labels and recordings stay where they are."
!insertmacro MUI_PAGE_WELCOME
!insertmacro MUI_PAGE_INSTFILES
!insertmacro MUI_PAGE_FINISH
!insertmacro MUI_UNPAGE_CONFIRM
!insertmacro MUI_UNPAGE_INSTFILES
!insertmacro MUI_LANGUAGE English

; Only what the installer wrote, and only if the folder is ours: anything else may be a project.
!macro RemoveProgram
    ${If} ${FileExists} "$INSTDIR\birdgui.ico"
        ${DoWhile} ${FileExists} "$INSTDIR\python\python312.dll"
            ClearErrors
            FileOpen $0 "$INSTDIR\python\python312.dll" a
            ${IfNot} ${Errors}
                FileClose $0
                ${Break}
            ${EndIf}
            MessageBox MB_RETRYCANCEL "Close BirdGUI first." /SD IDCANCEL IDRETRY +2
            Abort
        ${Loop}
        RMDir /r "$INSTDIR\python"
        Delete "$INSTDIR\bin\birdcore.cmd"
        Delete "$INSTDIR\bin\terminal.cmd"
        RMDir "$INSTDIR\bin"
    ${EndIf}
!macroend

Function .onInit
    ${IfNot} ${AtLeastWin10}
        MessageBox MB_OK "BirdGUI needs Windows 10 or later." /SD IDOK
        Abort
    ${EndIf}
FunctionEnd

; With the window's identity, so that pinning the window pins this shortcut.
Function MakeShortcut
    !insertmacro ComHlpr_CreateInProcInstance ${CLSID_ShellLink} ${IID_IShellLink} r0 ""
    ${If} $0 P<> 0
        ${IShellLink::SetPath} $0 '("$INSTDIR\python\pythonw.exe")'
        ${IShellLink::SetArguments} $0 '("-m birdgui")'
        ${IShellLink::SetIconLocation} $0 '("$INSTDIR\birdgui.ico", 0)'
        ${IUnknown::QueryInterface} $0 '("${IID_IPropertyStore}", .r1)'
        ${If} $1 P<> 0
            System::Call '*${SYSSTRUCT_PROPERTYKEY}(${PKEY_AppUserModel_ID})p.r2'
            System::Call 'OLEAUT32::#2(w "${TASKBAR_ID}")p.r4'
            System::Call '*${SYSSTRUCT_PROPVARIANT}(${VT_BSTR},,p r4)p.r3'
            ${IPropertyStore::SetValue} $1 '($2, $3)'
            ${IPropertyStore::Commit} $1 ""
            ${IUnknown::Release} $1 ""
        ${EndIf}
        ${IUnknown::QueryInterface} $0 '("${IID_IPersistFile}", .r1)'
        ${IPersistFile::Save} $1 '("$SMPROGRAMS\BirdGUI.lnk", 1)'
        ${IUnknown::Release} $1 ""
        ${IUnknown::Release} $0 ""
    ${EndIf}
FunctionEnd

Section
    !insertmacro RemoveProgram
    SetOutPath "$INSTDIR"
    File /r "${BUNDLE}/*"
    WriteUninstaller "$INSTDIR\Uninstall.exe"
    CreateShortcut "$SMPROGRAMS\BirdGUI terminal.lnk" "$INSTDIR\bin\terminal.cmd" "" "$INSTDIR\birdgui.ico"
    Call MakeShortcut

    WriteRegStr HKCU "${LISTED}" DisplayName "BirdGUI"
    WriteRegStr HKCU "${LISTED}" DisplayVersion "${VERSION}"
    WriteRegStr HKCU "${LISTED}" DisplayIcon "$INSTDIR\birdgui.ico"
    WriteRegStr HKCU "${LISTED}" UninstallString '"$INSTDIR\Uninstall.exe"'
    WriteRegDWORD HKCU "${LISTED}" NoModify 1
    WriteRegDWORD HKCU "${LISTED}" NoRepair 1
    SectionGetSize 0 $0
    WriteRegDWORD HKCU "${LISTED}" EstimatedSize $0
SectionEnd

Section Uninstall
    !insertmacro RemoveProgram
    Delete "$SMPROGRAMS\BirdGUI.lnk"
    Delete "$SMPROGRAMS\BirdGUI terminal.lnk"
    Delete "$INSTDIR\birdgui.ico"
    Delete "$INSTDIR\LICENSE.txt"
    Delete "$INSTDIR\THIRD-PARTY.txt"
    Delete "$INSTDIR\Uninstall.exe"
    RMDir "$INSTDIR"
    DeleteRegKey HKCU "${LISTED}"
SectionEnd
