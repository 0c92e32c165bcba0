// Works without a device too, where the launches fail.
#include <nvtx3/nvtx3.hpp>

__global__ void kernel() {}

void launch()
{
    kernel<<<1, 1>>>();
}

int main()
{
    nvtxRangePushA("pushed");
    launch();
    nvtxRangePop();
    nvtx3::scoped_range range{"scoped"};
    launch();
}
