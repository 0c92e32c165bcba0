"""Writes a wrapper for each function in OpenCL's header, except for those in calls.c."""

import argparse
import re
from pathlib import Path

LEFT_OUT = {"clCreateCommandQueue", "clCreateCommandQueueWithProperties", "clGetCommandQueueInfo", "clFinish",
            "clWaitForEvents", "clGetExtensionFunctionAddress", "clGetExtensionFunctionAddressForPlatform",
            "clReleaseCommandQueue", "clSetCommandQueueProperty"}

BOX = "region[0] * region[1] * region[2]"

# What each call gives the device to do: the kind of command, and the kernel or the number of bytes.
COMMANDS = {
    "NDRangeKernel": ("KERNEL", ".kernel = kernel"),
    "Task": ("KERNEL", ".kernel = kernel"),
    "NativeKernel": ("KERNEL", ".kernel = NULL"),
    "ReadBuffer": ("COPY_TO_HOST", ".bytes = size"),
    "ReadBufferRect": ("COPY_TO_HOST", f".bytes = {BOX}"),
    "ReadImage": ("COPY_TO_HOST", f".bytes = {BOX}, .image = image"),
    "WriteBuffer": ("COPY_TO_DEVICE", ".bytes = size"),
    "WriteBufferRect": ("COPY_TO_DEVICE", f".bytes = {BOX}"),
    "WriteImage": ("COPY_TO_DEVICE", f".bytes = {BOX}, .image = image"),
    "CopyBuffer": ("COPY_ON_DEVICE", ".bytes = size"),
    "CopyBufferRect": ("COPY_ON_DEVICE", f".bytes = {BOX}"),
    "CopyImage": ("COPY_ON_DEVICE", f".bytes = {BOX}, .image = src_image"),
    "CopyImageToBuffer": ("COPY_ON_DEVICE", f".bytes = {BOX}, .image = src_image"),
    "CopyBufferToImage": ("COPY_ON_DEVICE", f".bytes = {BOX}, .image = dst_image"),
    "SVMMemcpy": ("COPY_ON_DEVICE", ".bytes = size"),
    "FillBuffer": ("SET", ".bytes = 0"),
    "FillImage": ("SET", ".bytes = 0"),
    "SVMMemFill": ("SET", ".bytes = 0"),
    # Only the driver knows how much these move.
    "MapBuffer": ("COPY_TO_HOST", ".bytes = 0"),
    "MapImage": ("COPY_TO_HOST", ".bytes = 0"),
    "SVMMap": ("COPY_TO_HOST", ".bytes = 0"),
    "UnmapMemObject": ("COPY_TO_DEVICE", ".bytes = 0"),
    "SVMUnmap": ("COPY_TO_DEVICE", ".bytes = 0"),
}

PROTOTYPE = re.compile(r"extern\s+CL_API_ENTRY\s+(?:CL_\w+_DEPRECATED\s+)?([\w\s*]+?)\s*CL_API_CALL\s+(cl\w+)\s*"
                       r"\(([^;]*)\)[\w\s]*;")


def argument_names(parameters: str) -> list[str]:
    plain = re.sub(r"\(\s*CL_CALLBACK\s*\*\s*(\w+)\s*\)\s*\([^)]*\)", r" \1", parameters)
    return [] if plain == "void" else [re.findall(r"\w+", parameter)[-1] for parameter in plain.split(",")]


def wrapper(result: str, name: str, parameters: str) -> str:
    arguments = argument_names(parameters)
    call = f"{'' if result == 'void' else f'{result} result = '}NEXT({name})({', '.join(arguments)});"
    if command := COMMANDS.get(name.removeprefix("clEnqueue")):
        blocks = next((argument for argument in arguments if argument.startswith("blocking")), "false")
        succeeded = "result == CL_SUCCESS" if result == "cl_int" else "result != NULL"
        lines = ["struct enqueuing call;",
                 f"event = begin_enqueuing(&call, __func__, COMMAND_{command[0]}, command_queue, event, OWN_SLOT());",
                 call,
                 f"end_enqueuing(&call, {succeeded} ? &(struct work){{{blocks}, {command[1]}}} : NULL);"]
    else:
        lines = ["struct device_call call;", "begin_call(&call, __func__, OWN_SLOT());", call,
                 "device_call_end(&call, (struct device_wait){0});"]
    lines += [] if result == "void" else ["return result;"]
    return f"\nEXPORTED {result} {name}({parameters})\n{{\n" + "".join(f"    {line}\n" for line in lines) + "}\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("header", type=Path)
    parser.add_argument("output", type=Path)
    options = parser.parse_args()
    header = re.sub(r"/\*.*?\*/", "", options.header.read_text(), flags=re.DOTALL)
    wrappers = [wrapper(result, name, " ".join(parameters.split()))
                for result, name, parameters in PROTOTYPE.findall(header) if name not in LEFT_OUT]
    options.output.write_text('#include "runtime/adapters/opencl/calls.h"\n' + "".join(wrappers))


if __name__ == "__main__":
    main()
