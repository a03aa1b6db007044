/* SPDX-License-Identifier: GPL-2.0-only */
/* Nothing throws or cancels a thread, so the libraries' unwind tables are never read. */
SECTIONS { /DISCARD/ : { *.a:*(.eh_frame .gcc_except_table*) } } INSERT AFTER .text;
