// The core's options and results cross to Python as named tuples. A record lists a struct's fields
// once, and the tuple's class, both conversions and the type stub all follow from that list.
#pragma once

#include <pybind11/native_enum.h>

#include "casters.hpp"

namespace loadstone::python {

/// An enum's members are listed by value, because Python's own conversions of them are slow.
template <class Enum>
inline std::vector<py::handle> enum_members;

template <class T, class Member, bool Optional>
struct Field {
  const char* name;
  Member T::* member;

  /// An optional matrix or vector is None in Python where it is empty in C++.
  using Python = std::conditional_t<Optional, std::optional<Member>, Member>;

  bool load(py::handle source, T& record) const {
    if (Optional && source.is_none()) return true;
    if constexpr (std::is_enum_v<Member>) {
      const auto& members = enum_members<Member>;
      const auto match = std::ranges::find(members, source.ptr(), [](auto m) { return m.ptr(); });
      record.*member = static_cast<Member>(match - members.begin());
      return match != members.end();
    }
    py::detail::make_caster<Member> caster;
    if (!caster.load(source, true)) return false;
    record.*member = py::detail::cast_op<Member&&>(std::move(caster));
    return true;
  }

  py::object cast(T& record) const {
    Member& value = record.*member;
    if constexpr (std::is_enum_v<Member>)
      return py::reinterpret_borrow<py::object>(enum_members<Member>.at(static_cast<int>(value)));
    if constexpr (Optional) {
      if constexpr (requires { value.empty(); }) {
        if (value.empty()) return py::none();
      } else if constexpr (requires { value.view(); }) {
        if (value.rows() == 0) return py::none();
      } else if (value.rows == 0) {
        return py::none();
      }
    }
    return py::cast(std::move(value));
  }

  /// Returns the signature of a function that gives the field's type, for the stub.
  static py::object signature() {
    return py::cpp_function([] { return Python{}; }).attr("__doc__");
  }
};

template <class T>
struct Record;

template <class T>
inline py::handle python_class;

#define FIELD_AS(name, member, optional) \
  Field<Self, decltype(Self::member), optional> { name, &Self::member }
#define FIELD(member) FIELD_AS(#member, member, false)
#define OPTIONAL_FIELD(member) FIELD_AS(#member, member, true)
#define RECORD(Name, Type, ...)                                 \
  template <>                                                   \
  struct Record<Type> {                                         \
    using Self = Type;                                          \
    static constexpr auto name = py::detail::const_name(#Name); \
    static constexpr std::tuple fields{__VA_ARGS__};            \
  }

template <class T>
py::tuple values_of(T& record) {
  return std::apply([&](auto... field) { return py::make_tuple(field.cast(record)...); },
                    Record<T>::fields);
}

template <class T>
void bind_record(py::module_& module, py::object defaults = py::none()) {
  py::dict signatures;
  std::apply([&](auto... field) { ((signatures[field.name] = field.signature()), ...); },
             Record<T>::fields);
  py::object made =
      py::module_::import("collections")
          .attr("namedtuple")(Record<T>::name.text, signatures, "defaults"_a = defaults,
                              "module"_a = module.attr("__name__"));
  made.attr("_signatures") = signatures;
  module.attr(Record<T>::name.text) = made;
  python_class<T> = made.release();
}

/// Binds a record whose fields have the same defaults in Python as in C++.
template <class T>
void bind_options(py::module_& module) {
  T defaults{};
  bind_record<T>(module, values_of(defaults));
}

#define MEMBER(name) {#name, name}

template <class Enum>
void bind_enum(py::module_& module, const char* name,
               std::initializer_list<std::pair<const char*, Enum>> members) {
  py::native_enum<Enum> binding(module, name, "enum.Enum");
  for (const auto& [member, value] : members) binding.value(member, value);
  binding.finalize();
  for (int value = 0; value < std::ssize(members); ++value)
    enum_members<Enum>.push_back(module.attr(name)(value).release());
}

}  // namespace loadstone::python

template <class T>
struct pybind11::detail::type_caster<T, std::void_t<decltype(loadstone::python::Record<T>::name)>> {
  PYBIND11_TYPE_CASTER(T, loadstone::python::Record<T>::name);

  bool load(handle source, bool) {
    if (!type::handle_of(source).is(loadstone::python::python_class<T>)) return false;
    if (len(source) != std::tuple_size_v<decltype(loadstone::python::Record<T>::fields)>)
      return false;
    auto item = reinterpret_borrow<tuple>(source).begin();
    return std::apply([&](auto... field) { return (field.load(*item++, value) && ...); },
                      loadstone::python::Record<T>::fields);
  }

  static handle cast(T record, return_value_policy, handle) {
    // This is tuple.__new__(cls, values), which skips the named tuple's constructor in Python.
    const tuple arguments = make_tuple(loadstone::python::values_of(record));
    auto* made = reinterpret_cast<PyTypeObject*>(loadstone::python::python_class<T>.ptr());
    return PyTuple_Type.tp_new(made, arguments.ptr(), nullptr);
  }
};
