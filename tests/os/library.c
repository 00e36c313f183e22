// A library for the tests to open.
int os_test_answer(void) { return 42; }
