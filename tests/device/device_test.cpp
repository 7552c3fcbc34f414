// Choosing a device, and its buffers.

#include <random>

#include "core/errors.hpp"
#include "device/choice.hpp"
#include "device/mirror.hpp"
#include "support/devices.hpp"
#include "support/errors.hpp"

namespace tucana::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;

const DeviceInfo server_cpu{.name = "pthread-EPYC",
                            .type = "cpu",
                            .compute_units = 256,
                            .clock_mhz = 3000,
                            .shares_host_memory = true};
const DeviceInfo integrated_gpu{
    .name = "Iris Xe", .type = "gpu", .compute_units = 96, .clock_mhz = 1400, .shares_host_memory = true};
const DeviceInfo small_gpu{.name = "GeForce GTX 1650", .type = "gpu", .compute_units = 14, .clock_mhz = 1600};
const DeviceInfo large_gpu{
    .name = "GeForce RTX 4090", .type = "gpu", .compute_units = 128, .clock_mhz = 2500};
const DeviceInfo gpu_without_fp64{.name = "Arc A770",
                                  .type = "gpu",
                                  .compute_units = 512,
                                  .clock_mhz = 2400,
                                  .unusable = "it has no double precision"};
const DeviceInfo accelerator{
    .name = "FPGA Emulator", .type = "other", .compute_units = 999, .clock_mhz = 9000};

std::vector<DeviceInfo> numbered(std::vector<DeviceInfo> devices) {
  for (std::size_t i = 0; i < devices.size(); ++i) devices[i].index = static_cast<int>(i);
  return devices;
}

std::string chosen(const std::vector<DeviceInfo>& devices, const std::string& selector = "") {
  return devices.at(choose_device(numbered(devices), selector)).name;
}

TEST(Choice, RanksDevicesWhicheverComesFirst) {
  std::vector<DeviceInfo> ranked{large_gpu, small_gpu, integrated_gpu, server_cpu, accelerator};
  std::mt19937 engine(1);
  for (; !ranked.empty(); ranked.erase(ranked.begin())) {
    std::vector<DeviceInfo> devices = ranked;
    devices.push_back(gpu_without_fp64);
    for (int trial = 0; trial < 20; ++trial) {
      std::ranges::shuffle(devices, engine);
      EXPECT_EQ(chosen(devices), ranked.front().name);
      EXPECT_EQ(devices.at(default_device(numbered(devices)).value_or(Choice{-1}).index).name,
                ranked.front().name);
    }
  }
}

TEST(Choice, SaysWhyADeviceIsTheDefault) {
  const auto reason = [](const std::vector<DeviceInfo>& devices) {
    return default_device(numbered(devices)).value_or(Choice()).reason;
  };
  EXPECT_THAT(reason({server_cpu, small_gpu}), HasSubstr("strongest usable GPU"));
  EXPECT_THAT(reason({gpu_without_fp64, server_cpu}), HasSubstr("no usable GPU"));
}

TEST(Choice, TakesATypeAnIndexOrPartOfAName) {
  const std::vector devices{server_cpu, small_gpu, large_gpu};
  EXPECT_EQ(chosen(devices, "cpu"), server_cpu.name);
  EXPECT_EQ(chosen(devices, "GPU"), large_gpu.name);
  EXPECT_EQ(chosen(devices, "0"), server_cpu.name);
  EXPECT_EQ(chosen(devices, "1"), small_gpu.name);
  EXPECT_EQ(chosen(devices, "gtx"), small_gpu.name);
  EXPECT_EQ(chosen(devices, "1650"), small_gpu.name);
  EXPECT_EQ(chosen(devices, "GeForce"), large_gpu.name);
}

const std::vector<DeviceInfo> node =
    numbered({server_cpu, small_gpu, integrated_gpu, large_gpu, gpu_without_fp64, large_gpu});

TEST(Choice, GivesAFewStarsTheCpuUnlessADeviceIsNamed) {
  EXPECT_THAT(choose_cpu_by_default(node, {}), ElementsAre(0));
  EXPECT_THAT(choose_cpu_by_default(node, std::vector<std::string>{"gpu"}), ElementsAre(3));
  DeviceInfo failed_cpu = server_cpu;
  failed_cpu.unusable = "it has failed its test";
  EXPECT_THAT(choose_cpu_by_default(numbered({failed_cpu, small_gpu}), {}), ElementsAre(1));
}

TEST(Choice, TakesEachDeviceOnceWhileThereAreMore) {
  const auto several = [](const std::vector<std::string>& selectors) {
    return choose_devices(node, selectors);
  };
  EXPECT_THAT(several({}), ElementsAre(3));
  EXPECT_THAT(several({"ALL"}), ElementsAre(3, 5, 1));
  EXPECT_THAT(several({"1", "all"}), ElementsAre(1, 3, 5));
  EXPECT_THAT(several({"gpu", "gpu"}), ElementsAre(3, 5));
  EXPECT_THAT(several({"4090", "4090", "4090"}), ElementsAre(3, 5, 3));
  EXPECT_THAT(several({"5", "1"}), ElementsAre(5, 1));
  EXPECT_ERROR(InputError, several({"1", "4"}), "no usable device matches '4'");
}

TEST(Choice, DealsTheCardsOfAMachineToItsRanks) {
  const auto dealt = [](const std::vector<std::string>& selectors) {
    std::vector<int> devices(4);
    for (int turn = 0; turn < 4; ++turn) devices[turn] = choose_device_in_turn(node, selectors, turn);
    return devices;
  };
  EXPECT_THAT(dealt({}), ElementsAre(1, 3, 5, 1));
  EXPECT_THAT(dealt({"gpu"}), ElementsAre(1, 3, 5, 1));
  EXPECT_THAT(dealt({"4090"}), ElementsAre(3, 5, 3, 5));
  EXPECT_THAT(dealt({"cpu"}), ElementsAre(0, 0, 0, 0));
  EXPECT_THAT(dealt({"5", "1"}), ElementsAre(5, 1, 5, 1));
}

TEST(Choice, NeverStandsInForADeviceThatWasAskedFor) {
  EXPECT_ERROR(InputError, chosen({server_cpu}, "gpu"), "vendor's OpenCL driver");
  EXPECT_ERROR(InputError, chosen({server_cpu}, "1"), "0: pthread-EPYC (cpu)");
  EXPECT_ERROR(InputError, chosen({server_cpu}, "99999999999999999999"), "no usable device matches");
  EXPECT_ERROR(InputError, chosen({server_cpu, small_gpu}, "radeon"), "'radeon'");
}

TEST(Choice, RefusesADeviceWithoutDoublesByName) {
  const std::string refusal = "Arc A770 (gpu), unusable: it has no double precision";
  for (const char* selector : {"gpu", "0", "arc"}) {
    EXPECT_ERROR(InputError, chosen({gpu_without_fp64, server_cpu}, selector), refusal);
  }
  EXPECT_ERROR(Error, chosen({gpu_without_fp64}), refusal);
  EXPECT_FALSE(default_device(numbered({gpu_without_fp64})));
}

TEST(Device, OpensTheDefaultAndAnnouncesIt) {
  std::string announced;
  const Device device({.notify = [&](const std::string& message) { announced += message; }});
  EXPECT_EQ(device.info().index, choose_device(list_devices(), ""));
  EXPECT_TRUE(device.info().fp64);
  EXPECT_THAT(announced, HasSubstr(device.info().name));
  EXPECT_THAT(announced, HasSubstr(device.info().platform));
}

class Mirrors : public testing::TestWithParam<HostMemory> {
 protected:
  Device& device = shared_device();
  Mirror<int> mirror{device, "numbers", 5, GetParam()};

  void set_host(std::vector<int> values) { std::ranges::copy(values, mirror.host().begin()); }
  std::vector<int> host() { return {mirror.host().begin(), mirror.host().end()}; }
};

INSTANTIATE_TEST_SUITE_P(Memory, Mirrors, testing::Values(HostMemory::pageable, HostMemory::pinned),
                         [](const auto& test) { return test.index == 0 ? "pageable" : "pinned"; });

TEST_P(Mirrors, StartAsZerosAndCanBeZeroed) {
  EXPECT_THAT(host(), ElementsAre(0, 0, 0, 0, 0));
  EXPECT_THAT(mirror.read(), ElementsAre(0, 0, 0, 0, 0));
  set_host({1, 2, 3, 4, 5});
  mirror.upload();
  mirror.zero();
  EXPECT_THAT(mirror.read(), Each(0));
  EXPECT_THAT(host(), ElementsAre(1, 2, 3, 4, 5));
}

TEST_P(Mirrors, LandEachSliceAtItsOwnOffset) {
  set_host({1, 2, 3, 4, 5});
  mirror.upload({2, 2});
  EXPECT_THAT(mirror.read(), ElementsAre(0, 0, 3, 4, 0));
  mirror.write(std::vector{8, 9}, 3);
  mirror.download({1, 3});
  EXPECT_THAT(host(), ElementsAre(1, 0, 3, 8, 5));
}

TEST_P(Mirrors, KeepBothSidesWhenResized) {
  set_host({1, 2, 3, 4, 5});
  mirror.write(std::vector{6, 7, 8, 9, 10});
  mirror.resize(2);
  mirror.resize(4);
  EXPECT_THAT(host(), ElementsAre(1, 2, 0, 0));
  EXPECT_THAT(mirror.read(), ElementsAre(6, 7, 0, 0));
}

TEST_P(Mirrors, CanBeEmpty) {
  mirror.resize(0);
  mirror.upload();
  mirror.download();
  mirror.zero();
  EXPECT_TRUE(mirror.host().empty());
  EXPECT_TRUE(mirror.read().empty());
  EXPECT_TRUE(mirror.map(mirror.all()).empty());
}

TEST_P(Mirrors, WaitForAsynchronousTransfersBeforeTheHostSideIsUsed) {
  constexpr std::size_t n = 1 << 22;
  mirror.resize(n);
  std::ranges::fill(mirror.host(), 1);
  mirror.upload(Transfer::asynchronous);
  mirror.host().back() = 2;
  EXPECT_THAT(mirror.read({n - 1, 1}), ElementsAre(1));

  mirror.download(Transfer::asynchronous);
  mirror.write(std::vector{7});  // a driver may stage this and return at once
  EXPECT_EQ(mirror.host().back(), 1);

  mirror.zero();
  mirror.download(Transfer::asynchronous);
  mirror.resize(n + 1);
  EXPECT_EQ(mirror.host()[n - 1], 0);
  mirror.download(Transfer::asynchronous);  // still under way when the mirror goes
}

TEST_P(Mirrors, CopyOnTheDevice) {
  Mirror<int> source(device, "source", 4);
  source.write(std::vector{1, 2, 3, 4});
  mirror.copy_from(source, {1, 2}, 3);
  EXPECT_THAT(mirror.read(), ElementsAre(0, 0, 0, 2, 3));
  mirror.copy_from(mirror, {3, 2});
  EXPECT_THAT(mirror.read(), ElementsAre(2, 3, 0, 2, 3));
}

TEST_P(Mirrors, MapTheDeviceSide) {
  mirror.write(std::vector{1, 2, 3, 4, 5});
  {
    const auto mapped = mirror.map({1, 2});
    EXPECT_THAT(std::vector(mapped.begin(), mapped.end()), ElementsAre(2, 3));
    mapped[1] = 30;
  }
  EXPECT_THAT(mirror.read(), ElementsAre(1, 2, 30, 4, 5));
  EXPECT_THAT(host(), Each(0));
}

TEST_P(Mirrors, RefuseRangesPastTheEndByName) {
  Mirror<int> other(device, "other", 9);
  for (const Slice slice : {Slice{0, 6}, Slice{4, 2}, Slice{6, 0}, Slice{2, SIZE_MAX}, Slice{SIZE_MAX, 2}}) {
    EXPECT_ERROR(Error, mirror.upload(slice), "\"numbers\"");
    EXPECT_ERROR(Error, mirror.download(slice), "\"numbers\"");
    EXPECT_ERROR(Error, mirror.read(slice), "\"numbers\"");
    EXPECT_ERROR(Error, mirror.map(slice), "\"numbers\"");
    EXPECT_ERROR(Error, other.copy_from(mirror, slice), "\"numbers\"");
  }
  EXPECT_ERROR(Error, mirror.write(std::vector{1, 2}, 4), "\"numbers\"");
  EXPECT_ERROR(Error, mirror.copy_from(other, {0, 3}, 3), "\"numbers\"");
}

TEST_P(Mirrors, RefuseASizeThatTheDeviceCannotHoldAndStayAsTheyWere) {
  mirror.write(std::vector{1, 2, 3, 4, 5});
  for (const std::size_t size : {std::size_t{device.info().memory}, SIZE_MAX / sizeof(int) + 2, SIZE_MAX}) {
    EXPECT_ERROR(Error, mirror.resize(size), "\"numbers\" needs");
  }
  EXPECT_THAT(mirror.read(), ElementsAre(1, 2, 3, 4, 5));
}

TEST_P(Mirrors, AreCountedWhileTheyLive) {
  const std::uint64_t before = device.context().allocated;
  {
    Mirror<double> more(device, "more", 100, GetParam());
    EXPECT_EQ(device.context().allocated, before + 800);
    more.resize(10);
    EXPECT_EQ(device.context().allocated, before + 80);
  }
  EXPECT_EQ(device.context().allocated, before);
}

TEST_P(Mirrors, ActLikeTwoVectorsUnderRandomUse) {
  std::vector<int> on_host(mirror.size()), on_device(mirror.size());
  std::mt19937 engine(2);
  const auto up_to = [&](std::size_t most) { return engine() % (most + 1); };
  for (int turn = 0; turn < 500; ++turn) {
    const std::size_t first = up_to(mirror.size());
    const Slice slice{first, up_to(mirror.size() - first)};
    const Transfer transfer = up_to(1) == 0 ? Transfer::blocking : Transfer::asynchronous;
    switch (up_to(4)) {
      case 0:
        mirror.resize(up_to(300));
        on_host.resize(mirror.size());
        on_device.resize(mirror.size());
        break;
      case 1:
        mirror.upload(slice, transfer);
        std::copy_n(on_host.data() + first, slice.count, on_device.data() + first);
        break;
      case 2:
        mirror.download(slice, transfer);
        std::copy_n(on_device.data() + first, slice.count, on_host.data() + first);
        break;
      case 3:
        std::fill_n(mirror.host().data() + first, slice.count, turn);
        std::fill_n(on_host.data() + first, slice.count, turn);
        break;
      default:
        ASSERT_EQ(host(), on_host) << "turn " << turn;
        ASSERT_EQ(mirror.read(), on_device) << "turn " << turn;
    }
  }
}

}  // namespace
}  // namespace tucana::test
