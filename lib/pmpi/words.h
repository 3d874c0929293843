/* No MPI call that we wrap takes a floating-point number or a struct of more than one handle. So on
 * 64-bit Linux each argument fills one register or stack slot, and passing those on whole suits any
 * MPI, whether its handles are integers or pointers. */
#ifndef ST_PMPI_WORDS_H
#define ST_PMPI_WORDS_H

typedef void *st_word;

/* ST_WORDS_3(EACH) is EACH(0), EACH(1), EACH(2). */
#define ST_WORDS_1(EACH) EACH(0)
#define ST_WORDS_2(EACH) ST_WORDS_1(EACH), EACH(1)
#define ST_WORDS_3(EACH) ST_WORDS_2(EACH), EACH(2)
#define ST_WORDS_4(EACH) ST_WORDS_3(EACH), EACH(3)
#define ST_WORDS_5(EACH) ST_WORDS_4(EACH), EACH(4)
#define ST_WORDS_6(EACH) ST_WORDS_5(EACH), EACH(5)
#define ST_WORDS_7(EACH) ST_WORDS_6(EACH), EACH(6)
#define ST_WORDS_8(EACH) ST_WORDS_7(EACH), EACH(7)
#define ST_WORDS_9(EACH) ST_WORDS_8(EACH), EACH(8)
#define ST_WORDS_10(EACH) ST_WORDS_9(EACH), EACH(9)
#define ST_WORDS_11(EACH) ST_WORDS_10(EACH), EACH(10)
#define ST_WORDS_12(EACH) ST_WORDS_11(EACH), EACH(11)
#define ST_WORDS_13(EACH) ST_WORDS_12(EACH), EACH(12)
#define ST_WORDS_14(EACH) ST_WORDS_13(EACH), EACH(13)

#endif
