/* A library, which is built in several versions. */
int answer(void);

int answer(void) {
    return ANSWER;
}
