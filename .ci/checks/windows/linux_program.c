// A stand-in for a Windows program that Wine cannot run, or that there is no build of. It hands its
// folder, arguments and environment to linux_program.py, which runs Linux's program of that name.
#include <fcntl.h>
#include <io.h>
#include <stdio.h>
#include <windows.h>

static void pass_on(const char *name, FILE *stream) {
  FILE *file = fopen(name, "rb");
  _setmode(_fileno(stream), _O_BINARY);
  for (int byte; file && (byte = fgetc(file)) != EOF;) fputc(byte, stream);
}

int main(int count, char **arguments, char **environment) {
  char folder[MAX_PATH], call[MAX_PATH], name[MAX_PATH + 8];
  GetCurrentDirectoryA(sizeof folder, folder);
  snprintf(call, sizeof call, "%s/call-%lu-%lu", getenv("SCRATCH"), GetCurrentProcessId(), GetTickCount());
  snprintf(name, sizeof name, "Z:%s", call);
  FILE *file = fopen(name, "wb");
  if (!file) return 125;
  fprintf(file, "%s%c%d%c", folder, 0, count, 0);
  for (int i = 0; i < count; i++) fprintf(file, "%s%c", arguments[i], 0);
  for (; *environment; environment++) fprintf(file, "%s%c", *environment, 0);
  fclose(file);

  typedef int(WINAPI * Spawn)(char **arguments, int wait);
  Spawn spawn = (Spawn)(void *)GetProcAddress(GetModuleHandleA("ntdll"), "__wine_unix_spawnvp");
  int status = spawn((char *[]){getenv("LINUX_PYTHON"), getenv("LINUX_PROGRAM"), call, NULL}, 1);
  snprintf(name, sizeof name, "Z:%s.out", call);
  pass_on(name, stdout);
  snprintf(name, sizeof name, "Z:%s.err", call);
  pass_on(name, stderr);
  return status;
}
