// Stands in for tree-sitter's atomic.h. A tree never leaves the thread that parsed it, so its reference
// counts need no locked instructions.
#define TREE_SITTER_ATOMIC_H_
#define atomic_load(count) (*(count))
#define atomic_inc(count) (++*(count))
#define atomic_dec(count) (--*(count))
