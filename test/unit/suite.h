/* SPDX-License-Identifier: LGPL-2.1-or-later */
#pragma once

#include <check.h>
#include <stdio.h>
#include <stdlib.h>

#include "forward.h"

/* Tests register themselves. Each runs in a process of its own, in an empty working directory. */
#define TEST_LOOP(name, n)                                                      \
        static void run_##name(int _i);                                         \
        START_TEST(test_##name) {                                               \
                run_##name(_i);                                                 \
        }                                                                       \
        END_TEST                                                                \
        __attribute__((constructor)) static void register_##name(void) {        \
                tcase_add_loop_test(suite_case(), test_##name, 0, n);           \
        }                                                                       \
        static void run_##name(int _i)

#define TEST(name) TEST_LOOP(name, 1)

/* One test for each row of a table, which the body sees as table[_i] */
#define TEST_EACH(name, table) TEST_LOOP(name, ELEMENTSOF(table))

TCase* suite_case(void);

#define ck_assert_ok(r) ck_assert_int_ge(r, 0)

void write_file(const char *path, const char *text);
void assert_file_contains(const char *path, const char *expected);

/* Sends one of the standard streams to a file. */
void redirect_to_file(int fd, const char *path);

/* The same sequence in every run, so that failures repeat */
unsigned random_below(unsigned limit);

/* Fills the buffer with a string of any length that fits. */
void random_string(char *buffer, size_t size, const char *alphabet);
