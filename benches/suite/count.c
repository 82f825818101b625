// A plugin for qemu-user. It prints the instructions that ran between two calls of getppid.
//
// Debian ships no header for plugins, so the few functions that are needed are declared here.

#include <stdint.h>
#include <stdio.h>

typedef void on_block(uint64_t plugin, void *block);
typedef void on_run(unsigned processor, void *data);
typedef void on_call(uint64_t plugin, unsigned processor, int64_t number);
void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t plugin, on_block *);
void qemu_plugin_register_vcpu_tb_exec_cb(void *block, on_run *, int flags, void *data);
void qemu_plugin_register_vcpu_syscall_cb(uint64_t plugin, on_call *);
size_t qemu_plugin_tb_n_insns(const void *block);

int qemu_plugin_version = API_VERSION;

enum { GETPPID = 173 };
static uint64_t count, marks;

static void run(unsigned processor, void *length) { count += (uintptr_t)length; }

static void translate(uint64_t plugin, void *block) {
  qemu_plugin_register_vcpu_tb_exec_cb(block, run, 0, (void *)qemu_plugin_tb_n_insns(block));
}

static void call(uint64_t plugin, unsigned processor, int64_t number) {
  if (number != GETPPID)
    return;
  if (marks++ % 2) {
    FILE *file = fopen("count", "w");
    fprintf(file, "%ju", (uintmax_t)count);
    fclose(file);
  }
  count = 0;
}

int qemu_plugin_install(uint64_t plugin) {
  qemu_plugin_register_vcpu_tb_trans_cb(plugin, translate);
  qemu_plugin_register_vcpu_syscall_cb(plugin, call);
  return 0;
}
