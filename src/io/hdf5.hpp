#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

/// HDF5 with exceptions and destructors. Any thread may call it, but only one at a time.
namespace tucana::hdf5 {

/// Shares in the ownership of one of the library's identifiers.
class Handle {
 public:
  explicit Handle(std::int64_t id) : id_(id) {}
  Handle(Handle&& other) noexcept : id_(other.id_) { other.id_ = -1; }
  Handle(const Handle& other);
  ~Handle();
  operator std::int64_t() const { return id_; }

 private:
  std::int64_t id_;
};

enum class Kind { group, real, integer, unsigned_integer, text, records, other };

/// What the objects of one file share.
struct File;

/// A group or a dataset. Failures name the file and the object; in a file being read they are InputErrors.
/// Values are of type double, int32_t, uint32_t, int64_t, uint64_t or std::string, and are converted on
/// reading.
class Object {
 public:
  Object(Handle handle, std::shared_ptr<File> file, std::string path);

  /// `name` is that of a direct member.
  bool has(const std::string& name) const;
  /// Refuses links to other files, and datasets whose values are kept in them.
  Object open(const std::string& name) const;
  /// In alphabetical order.
  std::vector<std::string> members() const;
  Object create_group(const std::string& name) const;

  /// Adds a dataset: a list, or with `width` above 1 a table of rows of that width.
  template <class T>
  Object write(const std::string& name, std::span<const T> values, std::size_t width = 1) const;
  template <class T>
  Object write(const std::string& name, const std::vector<T>& values) const {
    return write(name, std::span(values));
  }

  /// The names of the fields of a dataset of records.
  std::vector<std::string> fields() const;
  /// One of them, to be read like a dataset of its own.
  Object field(const std::string& name) const;

  Kind kind() const;
  std::vector<std::size_t> shape() const;
  /// All values of a dataset, row after row.
  template <class T>
  std::vector<T> read() const;

  bool has_attribute(const std::string& name) const;
  bool has_text_attribute(const std::string& name) const;
  template <class T>
  void set_attribute(const std::string& name, const T& value) const;
  template <class T>
  void set_attribute_list(const std::string& name, const std::vector<T>& values) const;
  /// The value of an attribute that holds exactly one.
  template <class T>
  T attribute(const std::string& name) const;
  template <class T>
  std::vector<T> attribute_list(const std::string& name) const;

  /// Throws, with the file and this object named before `cause`.
  [[noreturn]] void fail(const std::string& cause) const;

 private:
  std::int64_t checked(std::int64_t result) const;
  Object member(std::int64_t id, const std::string& name) const;
  /// The type of a dataset or of its field. An array's type is that of its entries, unless `whole` is set.
  Handle stored_type(bool whole = false) const;
  /// Counts `bytes` against the limit for the file.
  void claim_memory(double bytes) const;
  /// Refuses filters that are not the library's own, and claims the memory that reading the chunks takes.
  void check_chunks(std::size_t value_bytes) const;
  /// Reads the values of a dataset or attribute with `read(memory_type, buffer)`.
  template <class T, class Read>
  std::vector<T> values(std::int64_t type, double claimed_count, Read read) const;
  template <class T>
  void put_attribute(const std::string& name, std::int64_t space, std::span<const T> values) const;

  Handle handle_;
  std::shared_ptr<File> file_;
  std::string path_;
  std::string field_;  ///< empty unless the object is a field of a dataset
};

bool is_hdf5(const std::filesystem::path& file);

/// The root group of a file, for reading. The library loads no plugin for as long as the file is open.
Object open_file(const std::filesystem::path& file);

/// Lets `fill` fill the root group of a new file, which then appears atomically. The same calls give the
/// same bytes. No object of the file may outlive `fill`.
void write_file(const std::filesystem::path& file, const std::function<void(const Object&)>& fill);

}  // namespace tucana::hdf5
