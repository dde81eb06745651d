/* A Windows sandbox for tests. It starts the rest of its command line with a token that is neither elevated nor an
 * administrator's, and meanwhile denies everybody the file that the variable DENY names. */
#include <stdlib.h>
#include <string.h>
#include <windows.h>

static BOOL limited_token(HANDLE *token) {
    BYTE administrators[SECURITY_MAX_SID_SIZE];
    SID_AND_ATTRIBUTES disabled = {administrators, 0};
    DWORD size = sizeof administrators;
    TOKEN_LINKED_TOKEN linked;
    HANDLE own, primary;
    return CreateWellKnownSid(WinBuiltinAdministratorsSid, NULL, administrators, &size) &&
           OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &own) &&
           GetTokenInformation(own, TokenLinkedToken, &linked, sizeof linked, &size) &&
           DuplicateTokenEx(linked.LinkedToken, TOKEN_ALL_ACCESS, NULL, SecurityImpersonation, TokenPrimary, &primary) &&
           CreateRestrictedToken(primary, DISABLE_MAX_PRIVILEGE, 1, &disabled, 0, NULL, 0, NULL, token);
}

int main(void) {
    static BYTE before[4096];
    SECURITY_DESCRIPTOR closed;
    ACL nobody;
    STARTUPINFOA start = {.cb = sizeof start};
    PROCESS_INFORMATION child;
    HANDLE token, file;
    DWORD size, code = 0;
    char *rest = strchr(GetCommandLineA(), ' '), *denied = getenv("DENY");

    if (!rest || !denied || !limited_token(&token)) {
        return 124;
    }
    file = CreateFileA(denied, READ_CONTROL | WRITE_DAC, FILE_SHARE_READ | FILE_SHARE_WRITE, NULL, OPEN_EXISTING, 0, NULL);
    if (!GetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, before, sizeof before, &size) ||
        !InitializeAcl(&nobody, sizeof nobody, ACL_REVISION) ||
        !InitializeSecurityDescriptor(&closed, SECURITY_DESCRIPTOR_REVISION) ||
        !SetSecurityDescriptorDacl(&closed, TRUE, &nobody, FALSE) ||
        !SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, &closed) ||
        !CreateProcessAsUserA(token, NULL, rest + 1, NULL, NULL, TRUE, 0, NULL, NULL, &start, &child)) {
        return 125;
    }
    WaitForSingleObject(child.hProcess, INFINITE);
    GetExitCodeProcess(child.hProcess, &code);
    return SetKernelObjectSecurity(file, DACL_SECURITY_INFORMATION, before) ? (int)code : 126;
}
