/* A test program is a list of functions, run by CUnit. */
#pragma once

#include <CUnit/CUnit.h>
#include <stddef.h>

typedef struct {
    const char *name;
    void (*run)(void);
} TestCase;

/* Runs the cases named in argv, or all. Returns the exit status. */
int test_main(const TestCase *cases, size_t count, int argc, char **argv);

#define TEST(function) ((TestCase){#function, function})
#define TEST_MAIN(...)                                                                                       \
    int main(int argc, char **argv)                                                                          \
    {                                                                                                        \
        const TestCase cases[] = {__VA_ARGS__};                                                              \
        return test_main(cases, sizeof cases / sizeof *cases, argc, argv);                                   \
    }
