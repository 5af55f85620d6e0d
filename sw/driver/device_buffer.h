#pragma once

#include <cstdint>
#include <memory>
#include <utility>

#include "sw/driver/allocator.h"

namespace vtpu {

// A page-aligned range of one device's memory, which it gives back when it goes. It may outlive the device.
class DeviceBuffer {
 public:
  DeviceBuffer(DeviceBuffer&& other) noexcept = default;
  DeviceBuffer& operator=(DeviceBuffer other) noexcept {
    std::swap(allocator_, other.allocator_);
    std::swap(address_, other.address_);
    std::swap(size_, other.size_);
    return *this;
  }
  ~DeviceBuffer() {
    if (allocator_) allocator_->Free(address_);
  }

  uint32_t address() const { return address_; }
  uint64_t size() const { return size_; }

 private:
  friend class Device;

  DeviceBuffer(std::shared_ptr<Allocator> allocator, uint64_t size)
      : allocator_(std::move(allocator)), address_(allocator_->Allocate(size)), size_(size) {}

  std::shared_ptr<Allocator> allocator_;  // Null once moved from.
  uint32_t address_;
  uint64_t size_;
};

}  // namespace vtpu
