/* steptrace for C++11 and later: scope guards, spans, and names that are only known at run time.
 * SPDX-License-Identifier: MIT
 *
 * A name is a const char *, or anything with data() and size(), such as std::string and
 * std::string_view. It is copied, so a temporary will do. Nothing here throws or changes errno.
 * With STEPTRACE_DISABLE defined it all vanishes and needs no library.
 *
 * For a literal name, the macros of <steptrace.h> are faster. */
#ifndef STEPTRACE_HPP
#define STEPTRACE_HPP

#include <cerrno>
#include <cstddef>
#include <cstdlib>
#include <cstring>

#include <steptrace.h>

/* Warns of a guard without a variable, which would end at once. */
#if __cplusplus >= 201703L && __has_cpp_attribute(__nodiscard__) >= 201907L
#define STEPTRACE_KEEP_ [[__nodiscard__]]
#else
#define STEPTRACE_KEEP_
#endif

/* Several names, so that the linker never swaps code between files that are built differently. */
#ifdef STEPTRACE_DISABLE
#define STEPTRACE_NAMESPACE_ disabled
#elif defined(STEPTRACE_IS_OPTIONAL_)
#define STEPTRACE_NAMESPACE_ optional_v1
#else
#define STEPTRACE_NAMESPACE_ v1
#endif

namespace steptrace
{
inline namespace STEPTRACE_NAMESPACE_
{
namespace detail
{

#ifdef STEPTRACE_DISABLE

struct name {
    constexpr name(const char *) noexcept {}
    template <class Text, class = decltype(&*static_cast<const Text *>(nullptr)->data())>
    constexpr name(const Text &) noexcept
    {
    }
};

struct copy {
    constexpr copy(int, name) noexcept {}
    constexpr bool wanted() const noexcept { return false; }
    constexpr const char *text() const noexcept { return nullptr; }
};

#else

/* The caller's text, for the length of one call. */
struct name {
    static constexpr std::size_t terminated = ~std::size_t(0);

    name(const char *text) noexcept : data(text), size(terminated) {}
    template <class Text, class = decltype(&*static_cast<const Text *>(nullptr)->data())>
    name(const Text &text) noexcept : data(text.size() ? text.data() : ""), size(text.size())
    {
    }

    const char *data;
    std::size_t size;
};

/* A terminated copy of a name, made only if its level is being recorded. Without memory the text
 * is null, which steptrace reports as a problem while keeping the nesting right. */
class copy
{
  public:
    copy(int level, name from) noexcept : wanted_(STEPTRACE_ON_(level))
    {
        if (!wanted_ || !from.data)
            return;
        std::size_t size = from.size == name::terminated ? std::strlen(from.data) : from.size;
        text_ = size < sizeof small_ ? small_ : allocate(size + 1);
        if (text_) {
            std::memcpy(text_, from.data, size);
            text_[size] = '\0';
        }
    }
    ~copy()
    {
        if (text_ && text_ != small_) {
            int host_errno = errno;
            std::free(text_);
            errno = host_errno;
        }
    }
    copy(const copy &) = delete;
    copy &operator=(const copy &) = delete;

    bool wanted() const noexcept { return wanted_; }
    const char *text() const noexcept { return text_; }

  private:
    static char *allocate(std::size_t size) noexcept
    {
        int host_errno = errno;
        void *memory = std::malloc(size);
        errno = host_errno;
        return static_cast<char *>(memory);
    }

    char *text_ = nullptr;
    bool wanted_;
    char small_[63];
};

#endif

/* Iterations, marks and values are recorded at every level. */
enum { even_when_off = -1, any_level = 0, plain_step = 1 };

} // namespace detail

/* A step that ends with its block, however that is left. Destroy it on the thread that made it. */
class scope
{
  public:
    STEPTRACE_KEEP_ explicit scope(detail::name step) noexcept : step_(detail::plain_step, step)
    {
        if (step_.wanted())
            steptrace_begin(step_.text());
    }

    /* The object shows in traces and does not split rows. */
    STEPTRACE_KEEP_ scope(detail::name step, detail::name object) noexcept
        : step_(detail::plain_step, step)
    {
        if (step_.wanted())
            steptrace_begin_on(step_.text(), detail::copy(detail::any_level, object).text());
    }

    /* Recorded only while the `level` setting is at least `level`. */
    STEPTRACE_KEEP_ scope(int level, detail::name step) noexcept : step_(level, step), level_(level)
    {
        if (step_.wanted())
            steptrace_begin_at(level, step_.text());
    }

    /* Beneath a step of another thread, from steptrace_here(). */
    STEPTRACE_KEEP_ scope(steptrace_parent parent, detail::name step) noexcept
        : step_(detail::plain_step, step)
    {
        if (step_.wanted())
            steptrace_begin_under(parent, step_.text());
    }

    ~scope()
    {
        if (step_.wanted())
            steptrace_end_at(level_, step_.text());
    }

    scope(const scope &) = delete;
    scope &operator=(const scope &) = delete;

  private:
    detail::copy step_;
    int level_ = detail::plain_step;
};

/* One pass of a loop, which ends with its block. Destroy it on the thread that made it. */
class iteration_scope
{
  public:
    STEPTRACE_KEEP_ explicit iteration_scope(detail::name loop) noexcept
        : loop_(detail::any_level, loop)
    {
        if (loop_.wanted())
            steptrace_iteration_begin(loop_.text());
    }

    ~iteration_scope()
    {
        if (loop_.wanted())
            steptrace_iteration_end(loop_.text());
    }

    iteration_scope(const iteration_scope &) = delete;
    iteration_scope &operator=(const iteration_scope &) = delete;

  private:
    detail::copy loop_;
};

/* Work that overlaps other work or moves between threads: one call beneath the step in which it
 * began. It ends once, on any thread: by end(), or when its owner is destroyed or assigned to. */
class span
{
  public:
    span() noexcept {}

    STEPTRACE_KEEP_ explicit span(detail::name step) noexcept
    {
        detail::copy copy(detail::plain_step, step);
        if (copy.wanted())
            begun_ = steptrace_span_begin(copy.text());
    }

    span(span &&from) noexcept : begun_(from.take()) {}

    span &operator=(span &&from) noexcept
    {
        steptrace_span next = from.take();
        end();
        begun_ = next;
        return *this;
    }

    ~span() { end(); }

    span(const span &) = delete;
    span &operator=(const span &) = delete;

    void end() noexcept { steptrace_span_end(take()); }

  private:
    steptrace_span take() noexcept
    {
        steptrace_span taken = begun_;
        begun_ = steptrace_span();
        return taken;
    }

    steptrace_span begun_ = steptrace_span();
};

/* A point in time. */
inline void mark(detail::name name) noexcept
{
    detail::copy copy(detail::any_level, name);
    if (copy.wanted())
        steptrace_mark(copy.text());
}

inline void mark(detail::name name, detail::name object) noexcept
{
    detail::copy copy(detail::any_level, name);
    if (copy.wanted())
        steptrace_mark_on(copy.text(), detail::copy(detail::any_level, object).text());
}

/* Starts a sample of a value. */
template <class Number> inline void set(detail::name value, Number x) noexcept
{
    detail::copy copy(detail::any_level, value);
    if (copy.wanted())
        steptrace_set(copy.text(), static_cast<double>(x));
}

/* Extends this iteration's latest sample, or starts one. */
template <class Number> inline void add(detail::name value, Number x) noexcept
{
    detail::copy copy(detail::any_level, value);
    if (copy.wanted())
        steptrace_add(copy.text(), static_cast<double>(x));
}

/* One call that was timed elsewhere. */
inline void add_time(detail::name step, uint64_t ns) noexcept
{
    detail::copy copy(detail::plain_step, step);
    if (copy.wanted())
        steptrace_add_time(copy.text(), ns);
}

/* Says that the time in steps of this name is waiting, not work. */
inline void declare_wait(detail::name step) noexcept
{
    detail::copy copy(detail::even_when_off, step);
    if (copy.wanted())
        steptrace_declare_wait(copy.text());
}

} // namespace STEPTRACE_NAMESPACE_
} // namespace steptrace

#endif
