/* MPI-IO on two ranks. */
#include "common.h"

static MPI_Request request;

static void independent(MPI_File file)
{
    MPI_File_write_at(file, 32 * rank, out, 8, MPI_INT, IGNORE);
    MPI_File_sync(file);
    MPI_Barrier(WORLD);
    MPI_File_seek(file, 32 * rank + 4, MPI_SEEK_SET);
    MPI_File_write(file, out, 1, MPI_INT, IGNORE);
    MPI_File_seek(file, -8, MPI_SEEK_CUR);
    MPI_File_read(file, in, 2, MPI_INT, IGNORE);
    MPI_File_read_at(file, 52, in, 8, MPI_INT, IGNORE); /* past the end */
}

static void collective(MPI_File file)
{
    MPI_File_write_at_all(file, 32 * rank, out, 1, MPI_INT, IGNORE);
    MPI_File_read_all(file, in, 2, MPI_INT, IGNORE);
    MPI_File_write_all_begin(file, out, 3, MPI_INT);
    MPI_File_write_all_end(file, out, IGNORE);
    MPI_File_read_at_all_begin(file, 0, in, 4, MPI_INT);
    MPI_File_read_at_all_end(file, in, IGNORE);
}

static void immediate(MPI_File file)
{
    MPI_File_iwrite_at(file, 32 * rank, out, 1, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
    MPI_File_iread_at(file, 0, in, 2, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
    MPI_File_iwrite_at_all(file, 32 * rank, out, 3, MPI_INT, &request);
    MPI_Wait(&request, IGNORE);
}

static void shared_pointer(MPI_File file)
{
    MPI_File_write_ordered(file, out, 1, MPI_INT, IGNORE);
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    MPI_Barrier(WORLD);
    MPI_File_read_shared(file, in, 2, MPI_INT, IGNORE);
}

static void with_view(MPI_File file)
{
    MPI_File_set_view(file, 8, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    MPI_File_read_at(file, 3, in, 1, MPI_INT, IGNORE);
}

static void handles(void)
{
    MPI_File file;
    EXPECT(MPI_File_open(WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) != MPI_SUCCESS);
    const char *name = rank ? "second" : "first";
    MPI_File_open(MPI_COMM_SELF, name, MPI_MODE_WRONLY | MPI_MODE_CREATE | MPI_MODE_EXCL, MPI_INFO_NULL, &file);
    EXPECT(MPI_File_read(file, in, 1, MPI_INT, IGNORE) != MPI_SUCCESS);
    MPI_File_close(&file);
    MPI_File_delete(name, MPI_INFO_NULL);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    find_rank();
    MPI_File file;
    MPI_File_open(WORLD, "data", MPI_MODE_RDWR | MPI_MODE_CREATE | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL, &file);
    independent(file);
    collective(file);
    immediate(file);
    shared_pointer(file);
    with_view(file);
    MPI_File_close(&file);
    handles();
    return MPI_Finalize();
}
