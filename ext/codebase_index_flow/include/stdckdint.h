/* Ruby 3.4 and later ask for this C23 header, which libclang 14 lacks. It is searched last. */
#pragma once

#define ckd_add(result, a, b) __builtin_add_overflow((a), (b), (result))
#define ckd_sub(result, a, b) __builtin_sub_overflow((a), (b), (result))
#define ckd_mul(result, a, b) __builtin_mul_overflow((a), (b), (result))
