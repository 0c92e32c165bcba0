// Runs the copies of many_functions.cpp: with an argument all their functions, and without one of each.
extern "C" void (*__start_units[])(bool), (*__stop_units[])(bool);

int main(int argc, char **)
{
    for (auto unit = __start_units; unit < __stop_units; unit++)
        (*unit)(argc > 1);
}
