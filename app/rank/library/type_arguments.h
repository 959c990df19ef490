// Makes a program's datatype from a constructor's arguments, and keeps them twice: as MPI_Type_get_contents
// gives them, and as a lab's type expression, which is how a recording holds a type.
#pragma once

#include "app/rank/library/datatype_table.h"
#include "core/datatype/constructors.h"

namespace rankscope::mpi {

/// Takes the arguments in the expression's order, and gives each back as the core's constructors want it. The
/// first that is wrong makes apply() fail, and what is given back for it is then harmless.
class TypeArguments {
public:
    using Numbers = std::vector<std::int64_t>;

    /// Which of MPI_Type_get_contents' arrays a number belongs in, unless the constructor is a large one.
    enum class As : std::uint8_t { Count, Displacement, Integer };

    /// `large`: the constructor is a _c one. Unless it is `named`, the type gets no expression.
    TypeArguments(DatatypeTable& types, const Interface& interface, Combiner combiner,
                  std::string_view constructor, bool large, bool named)
        : types_(&types),
          interface_(&interface),
          contents_{combiner},
          constructor_(constructor),
          large_(large),
          unnamed_(!named) {
        contents_.integers.reserve(kUsualArguments);
    }

    /// The length of the lists that follow, which an expression leaves out.
    void lists(std::int64_t length, As as = As::Count);

    std::int64_t number(std::int64_t value, As as = As::Count);
    /// Takes an argument that must not be negative.
    std::int64_t count(std::int64_t value);

    template <class Item>
    Numbers list(const List<Item>& values, As as = As::Count) {
        Numbers read(heed(need(values.items, length_)) ? length_ : 0);
        for (std::int64_t index = 0; index < std::ssize(read); ++index) {
            read[index] = values[index];
        }
        keepList(read, as);
        return read;
    }

    Numbers counts(const Counts& values);

    /// Takes an argument that must be one of `size` ranks.
    std::int64_t rank(std::int64_t value, std::int64_t size);

    types::Order order(int value);
    std::vector<types::Distribution> distributions(const List<int>& values);
    Numbers distributionArguments(const List<int>& values);
    Datatype type(MPI_Datatype handle);
    std::vector<Datatype> types(const List<int>& handles);

    /// Calls one of the core's constructors, if all arguments were right. They come in a tuple, since only
    /// braces fix the order in which they are read.
    template <class Construct, class Arguments>
    Outcome<TypePointer> apply(Construct construct, const Arguments& arguments) {
        RS_TRY(outcome_);
        return finish(std::apply(construct, arguments));
    }

private:
    static constexpr std::size_t kUsualArguments = 4;

    /// Returns false if `outcome` is an error.
    bool heed(Outcome<> outcome);
    void keep(std::int64_t value, As as);
    void keepList(const Numbers& values, As as);
    /// The last integers of the contents are choices, which the program gets back as it has written them.
    void keepAsGiven(Kind kind, std::size_t count);
    Datatype keepType(MPI_Datatype handle, std::string& text);
    Outcome<TypePointer> finish(const Result<Datatype>& layout);

    DatatypeTable* types_;
    const Interface* interface_;
    Contents contents_;
    std::string_view constructor_;
    bool large_;
    std::int64_t length_ = 0;
    std::vector<std::string> arguments_;
    bool unnamed_; ///< no expression is wanted, or it would be too long
    Outcome<> outcome_;
};

} // namespace rankscope::mpi
