from tickhall.cli import main

main()
