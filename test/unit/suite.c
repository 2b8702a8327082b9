/* SPDX-License-Identifier: LGPL-2.1-or-later */

#include <unistd.h>

#include "fd-util.h"
#include "fileio.h"
#include "io-util.h"
#include "path-util.h"
#include "rm-rf.h"
#include "string-util.h"
#include "suite.h"

TCase* suite_case(void) {
        static TCase *tests = NULL;

        if (!tests)
                tests = tcase_create("all");

        return tests;
}

static int create_file(const char *path) {
        int fd = open(path, O_WRONLY|O_CREAT|O_TRUNC|O_CLOEXEC, 0644);

        ck_assert_ok(fd);
        return fd;
}

void write_file(const char *path, const char *text) {
        _cleanup_close_ int fd = create_file(path);

        ck_assert_ok(loop_write(fd, text, SIZE_MAX));
}

void assert_file_contains(const char *path, const char *expected) {
        _cleanup_free_ char *text = NULL;

        ck_assert_ok(read_full_file(path, &text, /* ret_size= */ NULL));
        ck_assert_str_eq(text, expected);
}

void redirect_to_file(int fd, const char *path) {
        _cleanup_close_ int file = create_file(path);

        ck_assert_ok(fflush(NULL));
        ck_assert_ok(dup2(file, fd));
}

unsigned random_below(unsigned limit) {
        static unsigned short state[3] = { 1, 2, 3 };

        return (unsigned) nrand48(state) % limit;
}

void random_string(char *buffer, size_t size, const char *alphabet) {
        size_t length = random_below(size);

        for (size_t i = 0; i < length; i++)
                buffer[i] = alphabet[random_below(strlen(alphabet))];
        buffer[length] = '\0';
}

static void enter_new_directory(void) {
        char name[] = "XXXXXX";

        ck_assert_ptr_nonnull(mkdtemp(name));
        ck_assert_ok(chdir(name));
}

int main(void) {
        _cleanup_free_ char *scratch = path_join(getenv("TMPDIR") ?: "/tmp", "sandbox-shell-test.XXXXXX");

        assert_se(scratch && mkdtemp(scratch) && chdir(scratch) >= 0);

        tcase_add_checked_fixture(suite_case(), enter_new_directory, /* teardown= */ NULL);
        tcase_set_timeout(suite_case(), 60);

        Suite *suite = suite_create(program_invocation_short_name);
        suite_add_tcase(suite, suite_case());

        SRunner *runner = srunner_create(suite);
        srunner_run_all(runner, CK_ENV);
        int n_failed = srunner_ntests_failed(runner);
        srunner_free(runner);

        (void) rm_rf(path_simplify(scratch), REMOVE_ROOT|REMOVE_PHYSICAL);
        return n_failed == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
